<ReactiveSequence>
  <IsDoorOpen/>
  <MoveTo x="4" y="0"/>
</ReactiveSequence>
