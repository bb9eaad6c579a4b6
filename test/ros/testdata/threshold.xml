<ReactiveSequence>
    <ScriptCondition code="level > 10"/>
    <Sleep msec="3600000"/>
</ReactiveSequence>
