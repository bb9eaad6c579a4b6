#!/bin/sh
# Proves the mission's properties for every order and every sequence of events.
# BTEXEC is the program to use; by default it is the one on the PATH.
set -eu
here=$(dirname "$0")
export AMENT_PREFIX_PATH="$here"

verify() {
	"${BTEXEC:-btexec}" verify "$here/mission.xml" --leaves "$here/leaves.yaml" --data "$here/site.yaml" "$@"
}

verify --guard IsEmergencyStopInactive
verify --guard IsBatteryReady --action MoveTo
verify --exclusive MoveTo,Dock,Pick
verify --reachable --finishes
