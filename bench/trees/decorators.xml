<root BTCPP_format="4" main_tree_to_execute="Main">
 <BehaviorTree ID="Main">
  <ReactiveFallback>
   <Inverter><Pass/></Inverter>
   <ForceFailure><Fallback><Fail/><Fail/><Pass/></Fallback></ForceFailure>
   <IfThenElse><Fail/><Pass/><Inverter><ForceSuccess><Fail/></ForceSuccess></Inverter></IfThenElse>
   <TryCatch><Pass/><Fail/><Pass/></TryCatch>
   <WhileDoElse><Pass/><Busy/><Fail/></WhileDoElse>
  </ReactiveFallback>
 </BehaviorTree>
</root>
