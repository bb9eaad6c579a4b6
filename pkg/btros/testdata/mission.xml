<ReactiveSequence>
    <IsClear/>
    <Sequence>
        <Unlock/>
        <AwaitCharge/>
        <RunProgram program="true"/>
        <Turn angle="1.5" turned="{turned}"/>
    </Sequence>
</ReactiveSequence>
