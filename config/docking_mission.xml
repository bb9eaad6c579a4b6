<!--
  Pick and place, with a trip to the dock whenever the battery is at or below {min_battery} percent.
  The robot waits there until it has charged, and the mission then starts over.
  Tune it while it runs: ros2 param set /bt_executor blackboard.min_battery 40
-->
<root BTCPP_format="4" main_tree_to_execute="DockingMission">
  <BehaviorTree ID="DockingMission">
    <Sequence>
      <Script name="DefaultThreshold" code="min_battery := 20.0" _skipIf="has(min_battery)"/>
      <ReactiveSequence>
        <IsEmergencyStopInactive/>
        <ReactiveFallback name="KeepCharged">
          <IsBatteryReady threshold="{min_battery}"/>
          <Sequence name="Recharge">
            <Dock/>
            <KeepRunningUntilFailure name="WaitForCharge">
              <AlwaysSuccess/>
            </KeepRunningUntilFailure>
          </Sequence>
        </ReactiveFallback>
        <Sequence name="PickAndPlace">
          <MoveToPickup/>
          <GraspObject/>
          <MoveToDropoff/>
          <ReleaseObject/>
        </Sequence>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>
</root>
