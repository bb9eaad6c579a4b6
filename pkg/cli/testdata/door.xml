<ReactiveSequence>
  <IsDoorOpen/>
  <Sleep msec="20"/>
</ReactiveSequence>
