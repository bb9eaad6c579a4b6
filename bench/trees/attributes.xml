<root BTCPP_format="4" main_tree_to_execute="Main">
 <BehaviorTree ID="Main">
  <Sequence>
   <Script code="battery := 80.5; docked := false; errors := 0; passes := 0"/>
   <ReactiveSequence>
    <Fail _skipIf="battery &gt; 20"/>
    <Fail _successIf="!docked"/>
    <Pass _failureIf="errors &gt; 3" _onSuccess="passes += 1"/>
    <Precondition if="battery &gt; 10 &amp;&amp; errors == 0"><Pass/></Precondition>
    <Sequence _while="battery &gt; 5"><Pass/><Busy _while="!docked"/></Sequence>
   </ReactiveSequence>
  </Sequence>
 </BehaviorTree>
</root>
