<Drive/>
