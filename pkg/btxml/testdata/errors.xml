<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Sequence>
      <inverter><IsOk/></inverter>     <!-- error: unknown node "inverter"; did you mean "Inverter"? -->
      <Teleport/>                      <!-- error: unknown node "Teleport"; to run it, declare it in a leaves file -->
      <Action ID="Mvoe"/>              <!-- error: did you mean "Move"? -->
      <Action/>                        <!-- error: <Action> needs the attribute ID -->
      <Move/>                          <!-- error: Move needs the port "x" -->
      <Move x="far"/>                  <!-- error: is not a number -->
      <IsOk
        name="over several lines"
        levle="3"/>                    <!-- error: IsOk has no port "levle"; did you mean "level"? -->
      <IsOk _skipif="true"/>           <!-- error: unknown attribute "_skipif"; did you mean "_skipIf"? -->
      <IsOk _while="1 +"/>             <!-- error: _while of IsOk -->
      <Script code="x := (1"/>         <!-- error: code of Script -->
      <Inverter/>                      <!-- error: Inverter takes exactly 1 child, but has 0 -->
      <IsOk><IsOk/></IsOk>             <!-- error: IsOk takes no children -->
      <SubTree ID="Hepler"/>           <!-- error: there is no tree with the ID "Hepler"; did you mean "Helper"? -->
      <Subtree ID="Helper"/>           <!-- error: did you mean "SubTree"? -->
      <SubTree ID="Helper"/>           <!-- error: subtree "Helper" needs the port "goal" -->
      <SubTree ID="Helper" __autoremap="true" goal="1"/> <!-- error: did you mean "_autoremap"? -->
      <SubTree ID="Helper" goal="1"><IsOk/></SubTree>    <!-- error: SubTree takes no children -->
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Helper">
    <Sleep/>                           <!-- error: Sleep needs the port "msec" -->
  </BehaviorTree>
  <BehaviorTree ID="Helper"><IsOk/></BehaviorTree> <!-- error: the tree ID "Helper" is already used at testdata/errors.xml:25 -->
  <BehaviorTree ID="Empty"/>           <!-- error: tree "Empty" takes exactly 1 child, but has 0 -->
  <BehaviorTree ID="Two">              <!-- error: tree "Two" takes exactly 1 child, but has 2 -->
    <IsOk/>
    <Move/>                            <!-- error: Move needs the port "x" -->
  </BehaviorTree>
  <BehaviorTree ID="Ping"><SubTree ID="Pong"/></BehaviorTree>
  <BehaviorTree ID="Pong">
    <Repeat>                           <!-- error: Repeat needs the port "num_cycles" -->
      <Ping/>                          <!-- error: recursive subtree: Ping -> Pong -> Ping -->
    </Repeat>
  </BehaviorTree>
  <TreeNodesModel>
    <SubTree ID="Helper"><input_port name="goal"/></SubTree>
    <Action/>                          <!-- error: <Action> needs the attribute ID -->
  </TreeNodesModel>
</root>
