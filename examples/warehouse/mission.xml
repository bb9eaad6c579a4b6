<PauseUnless>
  <IsEmergencyStopInactive/>
  <Sequence>
    <GetOrder order="{order}"/>
    <ForEach items="{order.picks}" item="{pick}" index="{i}">
      <Sequence>
        <PauseUnless>
          <IsBatteryReady threshold="20"/>
          <MoveTo x="{stations[pick.station].x}" y="{stations[pick.station].y}"/>
          <Dock/>
        </PauseUnless>
        <Finally>
          <Sequence>
            <ReserveAisle aisle="{stations[pick.station].aisle}"/>
            <RetryUntilSuccessful num_attempts="3">
              <Pick sku="{pick.sku}"/>
            </RetryUntilSuccessful>
            <WaitForButton/>
            <Log message="picked {pick.sku}, {i + 1} of {len(order.picks)}"/>
          </Sequence>
          <ReleaseAisle/>
        </Finally>
      </Sequence>
    </ForEach>
  </Sequence>
</PauseUnless>
