<root BTCPP_format="4">
  <BehaviorTree ID="Route">
    <Sequence>
      <ForEach items="{route}" item="{name}" index="{i}">
        <Sequence>
          <MoveTo x="{stations[name].x}" y="{stations[name].y}" server=""/>
          <Say text="{stations[name].bay}"/>
        </Sequence>
      </ForEach>
      <Fail message="{i + 1} stops at {limits.speed}"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Queue">
    <Sequence>
      <Plan queue="{queue}" home="{home}"/>
      <KeepRunningUntilFailure>
        <Sequence><Next queue="{queue}" stop="{stop}"/><MoveTo x="{stations[stop].x}"/></Sequence>
      </KeepRunningUntilFailure>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Literals">
    <Sequence>
      <Healthy warnings="{warnings}"/>
      <SubTree ID="Pose" angles="0.5;1.5" text="1E3" times="" points='json:[{"x": 1}, {"y": 2}]'/>
      <Say text="{warnings[0].name}"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Pose">
    <Sequence><Bend angles="{angles}"/><Say text="{text}"/><Blink times="{times}"/><Outline points="{points}"/></Sequence>
  </BehaviorTree>
  <TreeNodesModel><SubTree ID="Pose"><input_port name="times" default="STALE"/></SubTree></TreeNodesModel>
</root>
