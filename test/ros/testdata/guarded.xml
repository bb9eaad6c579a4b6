<ReactiveSequence>
    <IsClear/>
    <Drive seconds="{seconds}" remaining="{remaining}"/>
</ReactiveSequence>
