<!-- Drives to {goal} on Nav2's servers. It replans twice a second, and tries four remedies when stuck. -->
<root BTCPP_format="4" main_tree_to_execute="Navigate">
  <BehaviorTree ID="Navigate">
    <RecoveryNode number_of_retries="4">
      <PipelineSequence name="Drive">
        <PlannerSelector default_planner="GridBased" selected_planner="{planner}"/>
        <RateController hz="2">
          <ComputePathToPose goal="{goal}" planner_id="{planner}" path="{path}"
                             error_code_id="{compute_path_error_code}" error_msg="{compute_path_error_msg}"/>
        </RateController>
        <FollowPath path="{path}" controller_id="FollowPath"
                    error_code_id="{follow_path_error_code}" error_msg="{follow_path_error_msg}"/>
      </PipelineSequence>
      <Sequence name="Recover">
        <Fallback>
          <WouldAPlannerRecoveryHelp error_code="{compute_path_error_code}"/>
          <WouldAControllerRecoveryHelp error_code="{follow_path_error_code}"/>
        </Fallback>
        <ReactiveFallback>
          <GoalUpdated/>
          <RoundRobin name="Remedies" wrap_around="true">
            <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"/>
            <Wait wait_duration="5"/>
            <Spin spin_dist="1"/>
            <BackUp backup_dist="0.2" backup_speed="0.1"/>
          </RoundRobin>
        </ReactiveFallback>
      </Sequence>
    </RecoveryNode>
  </BehaviorTree>
</root>
