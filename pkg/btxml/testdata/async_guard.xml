<Parallel success_count="1">
  <ReactiveSequence name="service as a guard">
    <Ask/>                       <!-- warning: Ask is asynchronous and not the last child of ReactiveSequence "service as a guard" (line 2): each time it starts again, Move (line 4) is halted -->
    <Move x="1"/>
  </ReactiveSequence>
  <ReactiveSequence>
    <Sequence>
      <IsOk/>
      <Inverter><Ask/></Inverter> <!-- warning: Sleep (line 11) is halted -->
    </Sequence>
    <Sleep msec="1"/>
  </ReactiveSequence>
  <ReactiveSequence>
    <Ask/>                       <!-- warning: so IsOk (line 15) is not ticked while it runs -->
    <IsOk/>
  </ReactiveSequence>
  <ReactiveFallback>
    <Grasp/>                     <!-- warning: give the leaf a retry_after -->
    <Ask/>
  </ReactiveFallback>
  <WhileDoElse>
    <Ask/>                       <!-- warning: is halted -->
    <Sleep msec="1"/>
    <Sleep msec="1"/>
  </WhileDoElse>

  <ReactiveFallback><Patient/><Ask/></ReactiveFallback>
  <ReactiveFallback><Sequence><IsOk/><Ask/></Sequence><Ask/></ReactiveFallback>
  <ReactiveSequence><ReactiveFallback><IsOk/><Ask/></ReactiveFallback><Ask/></ReactiveSequence>
  <ReactiveSequence><RunOnce><Ask/></RunOnce><Ask/></ReactiveSequence>
  <ReactiveSequence><Ask _skipIf="has(a)" answer="{a}"/><Ask/></ReactiveSequence>
  <ReactiveSequence><Ask _allow="read-once, async-guard"/><Ask/></ReactiveSequence>
</Parallel>
