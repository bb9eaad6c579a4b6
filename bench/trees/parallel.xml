<root BTCPP_format="4" main_tree_to_execute="Main">
 <BehaviorTree ID="Main">
  <Parallel success_count="3" failure_count="2">
   <Busy/>
   <ReactiveSequence><Pass/><Pass/><Busy/></ReactiveSequence>
   <ParallelAll><Busy/><Busy/><Pass/><Busy/></ParallelAll>
   <KeepRunningUntilFailure>
    <Parallel success_count="2"><Busy/><Pass/><Busy/><Pass/></Parallel>
   </KeepRunningUntilFailure>
  </Parallel>
 </BehaviorTree>
</root>
