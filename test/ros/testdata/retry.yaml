# On a busy machine simbot's e-stop topic can go stale, which fails a run.
/**/bt_executor:
  ros__parameters:
    on_finish: retry
