<root BTCPP_format="4" main_tree_to_execute="Main">
 <BehaviorTree ID="Main">
  <Sequence>
   <Script code="goal := 3.5; rounds := 1; tries := 2; need := 1"/>
   <ReactiveSequence>
    <SetBlackboard output_key="target" value="{goal}"/>
    <SetBlackboard output_key="frame" value="map"/>
    <WasEntryUpdated entry="target"/>
    <Repeat num_cycles="{rounds}"><Pass/></Repeat>
    <RetryUntilSuccessful num_attempts="{tries}"><Pass/></RetryUntilSuccessful>
    <Parallel success_count="{need}"><Pass/><Pass/></Parallel>
    <KeepRunningUntilFailure><LoopDouble queue="1.5;2.5;3.5;4.5" value="{waypoint}"><Pass/></LoopDouble></KeepRunningUntilFailure>
   </ReactiveSequence>
  </Sequence>
 </BehaviorTree>
</root>
