<ReactiveSequence>
  <IsEmergencyStopInactive/>
  <Sequence>
    <GetOrder order="{order}"/>
    <ForEach items="{order.picks}" item="{pick}" index="{i}">
      <Sequence>
        <ReactiveSequence>
          <ReactiveFallback><IsBatteryReady threshold="20"/><ForceFailure><Dock/></ForceFailure></ReactiveFallback>
          <MoveTo x="{stations[pick.station].x}" y="{stations[pick.station].y}"/>
        </ReactiveSequence>
        <TryCatch catch_on_halt="true">
          <ReserveAisle aisle="{stations[pick.station].aisle}"/>
          <RetryUntilSuccessful num_attempts="3"><Pick sku="{pick.sku}"/></RetryUntilSuccessful>
          <WaitForButton/>
          <Log message="picked {pick.sku}, number {i}"/>
          <ReleaseAisle/>
        </TryCatch>
      </Sequence>
    </ForEach>
  </Sequence>
</ReactiveSequence>
