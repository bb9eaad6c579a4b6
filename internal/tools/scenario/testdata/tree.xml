<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <ReactiveSequence>
      <IsClear/>
      <Sequence>
        <Fallback>
          <Grip name="First" to="0.1" gap="{gap}"/>
          <SubTree ID="Apologise"/>
        </Fallback>
        <Add sum="{sum}"/>
        <Say text="done"/>
      </Sequence>
    </ReactiveSequence>
  </BehaviorTree>
  <BehaviorTree ID="Apologise">
    <Say text="sorry"/>
  </BehaviorTree>
  <BehaviorTree ID="Late">
    <Sequence>
      <Script code="name := 'spare'"/>
      <SetBlackboard output_key="count" value="5"/>
      <Grip server="{name}" to="1"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Fresh">
    <KeepRunningUntilFailure><IsFresh/></KeepRunningUntilFailure>
  </BehaviorTree>
</root>
