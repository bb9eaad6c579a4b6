<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <Where pose="{here}" _allow="read-once"/>
      <MoveTo x="{here}"/>                            <!-- error: did you mean {here.position.x}? -->
      <Aim at="{here}"/>                              <!-- error: {here} holds a geometry_msgs/msg/Pose from Where (line 4) -->
      <Push by="{here.position}"/>                    <!-- warning: takes a geometry_msgs/msg/Vector3 -->
      <MoveTo x="{here.postion.x}"/>                  <!-- error: did you mean "position"? -->
      <Script code="copy := here; far := copy > 3"/>  <!-- error: copy is a geometry_msgs/msg/Pose, where a single value is needed -->
      <Script code="n := count(p in poses, p.pos)"/>  <!-- error: PoseStamped has no field "pos" -->
      <Aim at="{poses[n]}"/>
      <MoveTo x="{pace}"/>                            <!-- error: {pace} holds "fast" -->
      <MoveTo x="{stations.gaet.x}"/>                 <!-- error: no key "gaet" among gate, shelf; did you mean "gate"? -->
      <MoveTo x="{statoins.gate.x}"/>                 <!-- warning: did you mean "stations"? -->
      <ForEach items="{route}" item="{name}">
        <Sequence>
          <MoveTo x="{stations[name].x}"/>
          <MoveTo x="{stations[name].z}"/>            <!-- error: there is no key "z" -->
          <Say text="{stations[name].note}"/>         <!-- error: in {"x":1,"y":2,"bay":7} there is no key "note" -->
          <Say text="{stations[name].note}" _skipIf="name == 'gate'"/> <!-- warning: there is no key "note" -->
          <Say text="{stations[name].floor}" _skipIf="!has(stations[name].floor)"/>
          <Say text="at {name}"/>                     <!-- warning: {name} in text will not be filled in -->
          <Script code="text := 'at {name}'"/>        <!-- warning: {name} in a string will not be filled in -->
          <Log message="at {name}, {limits.sped}"/>   <!-- error: did you mean "speed"? -->
          <SubTree ID="Visit" station="{stations[name]}" sped="2"/> <!-- error: does not use the port "sped"; did you mean "speed"? -->
        </Sequence>
      </ForEach>
      <ForEach items="{typos}" item="{typo}">
        <MoveTo x="{stations[typo].x}"/>              <!-- error: there is no key "gaet" -->
      </ForEach>
      <ForEach items="{stations}"><AlwaysSuccess/></ForEach> <!-- error: keys() -->
      <Power state="{state}" _allow="read-once"/>
      <Switch2 variable="{state}" case_1="POWER_SUPPLY_STATUS_FULL"
               case_2="POWER_SUPPLY_STATUS_FUL">      <!-- error: did you mean "POWER_SUPPLY_STATUS_FULL"? -->
        <AlwaysSuccess/><AlwaysSuccess/><AlwaysSuccess/>
      </Switch2>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Visit">
    <MoveTo x="{station.xx}" y="{speed}"/>            <!-- error: did you mean "x"? -->
  </BehaviorTree>
  <TreeNodesModel><SubTree ID="Visit"><input_port name="speed" default="1"/></SubTree></TreeNodesModel>
</root>
