<Sequence>
  <Parallel>
    <Sequence><Move x="1"/><Move x="2"/><Grasp/></Sequence>
    <Inverter><Move x="3"/></Inverter>  <!-- warning: Move and Move (line 3) both send goals to navigate under Parallel (line 2) -->
    <Grasp server="left"/>
    <Grasp server="/left"/>             <!-- warning: goals to left -->
  </Parallel>
  <Move x="4"/>
</Sequence>
