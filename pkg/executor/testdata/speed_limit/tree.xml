<MayGo speed="0.8"/>
