// Package gazebo tests the missions in real Gazebo, judged by its true poses (`make test-gazebo`),
// and that docker-compose.yml runs the same commands (`make test`).
package gazebo
