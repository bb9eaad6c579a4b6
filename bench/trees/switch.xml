<root BTCPP_format="4" main_tree_to_execute="Main">
 <BehaviorTree ID="Main">
  <Sequence>
   <Script code="mode := 'dock'; step := 0"/>
   <ReactiveSequence>
    <Script code="step = step &lt; 3 ? step + 1 : 0"/>
    <Switch4 variable="{mode}" case_1="idle" case_2="patrol" case_3="dock" case_4="charge">
     <Fail/><Fail/><Pass/><Fail/><Fail/>
    </Switch4>
    <Switch3 variable="{step}" case_1="0" case_2="1" case_3="2">
     <Busy/><Busy/><Busy/><Busy/>
    </Switch3>
   </ReactiveSequence>
  </Sequence>
 </BehaviorTree>
</root>
