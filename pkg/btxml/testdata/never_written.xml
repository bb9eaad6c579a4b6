<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <SequenceWithMemory>                 <!-- note: keeps its place -->
      <Ask answer="{distance}"/>
      <Move x="{distance}"/>
      <Move x="{distanse}"/>             <!-- warning: Move reads {distanse}, which nothing writes; did you mean "distance"? -->
      <Ask _skipIf="lazy"/>              <!-- warning: set it with the parameter blackboard.lazy -->
      <SubTree ID="S" given="{distance}" literal="1"/>
    </SequenceWithMemory>
  </BehaviorTree>
  <BehaviorTree ID="S">
    <Script code="y := given + literal + distance"/> <!-- warning: pass it to SubTree "S" (line 8) as distance="{distance}" -->
  </BehaviorTree>
  <BehaviorTree ID="Library"><Move x="{input}"/></BehaviorTree>
  <TreeNodesModel><SubTree ID="Library"><input_port name="input"/></SubTree></TreeNodesModel>
</root>
