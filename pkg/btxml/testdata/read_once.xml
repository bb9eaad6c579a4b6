<Fallback>
  <Sequence>
    <IsOk/>                       <!-- warning: Sequence (line 2) reads IsOk once, and does not notice a change while Move (line 5) runs -->
    <Inverter><IsOk/></Inverter>  <!-- warning: reads IsOk once -->
    <Move x="1"/>
    <IsOk/>
    <Ask/>
  </Sequence>
  <ReactiveSequence>
    <IsOk level="1"/>
    <Sequence>
      <IsOk level="1"/>
      <IsOk level="2"/>           <!-- warning: while Grasp (line 15) runs -->
      <IsOk _allow="read-once"/>
      <Grasp/>
    </Sequence>
  </ReactiveSequence>
  <Sequence>
    <RetryUntilSuccessful num_attempts="-1"><IsOk/></RetryUntilSuccessful>
    <ReactiveSequence><IsOk/><Grasp/></ReactiveSequence>
    <Move x="1"/>
  </Sequence>
</Fallback>
