<root BTCPP_fromat="4"                         main_tree_to_execute="Mian"> <!-- warning: did you mean "BTCPP_format"? --> <!-- error: did you mean "Main"? -->
  <BehaviourTree ID="Lost"/>                   <!-- warning: did you mean "BehaviorTree"? -->
  <BehaviorTree ID="Main" _description="fine">
    <SequenceWithMemory>                       <!-- note: forgets its place -->
      IsOk/>                                   <!-- warning: text inside <SequenceWithMemory> is ignored -->
      <AlwaysSuccess _collapsed="true"/>
      <AlwaysSuccess _owner="planning"/>       <!-- warning: the unknown attribute "_owner" is ignored -->
      <SubTree ID="S" autoremap="1"/>          <!-- warning: did you mean "_autoremap"? -->
      <SubTree ID="S" goal="target"/>          <!-- note: goal="target" links to the entry {target}, as in version 3 --> <!-- warning: does not use the port "goal" -->
      <Drawn/>                                 <!-- note: Drawn is only described -->
    </SequenceWithMemory>
  </BehaviorTree>
  <BehaviorTree ID="S"><AlwaysSuccess/></BehaviorTree>
  <TreeNodesModel><Action ID="Drawn"/></TreeNodesModel>
</root>
