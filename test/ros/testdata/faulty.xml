<Sequence>
    <Driev/>
</Sequence>
