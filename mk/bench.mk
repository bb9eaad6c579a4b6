# `make bench` prints the tables of docs/performance.md, and redraws its plot in bin/.
# BTCPP=/opt/ros/jazzy, or any prefix that holds BehaviorTree.CPP 4, adds that library's columns.
# A sourced ROS 2 workspace adds the figures of rclcpp, and those of BehaviorTree.ROS2 if it has that.
# BENCH_FLAGS go to test/bench, as in BENCH_FLAGS='-presses 30 -window 3s'.
.PHONY: bench bench-engine bench-wire bench-features bench-peer bench-rclcpp

RCLCPP_BENCH := $(CURDIR)/bin/bench-rclcpp
WIRE_BENCH = go test ./test/bench -run '^$$' -benchtime 1x -timeout 30m $(if $(AMENT_PREFIX_PATH),-rclcpp $(RCLCPP_BENCH))

bench: bench-engine
	@$(MAKE) --no-print-directory bench-wire
	@$(MAKE) --no-print-directory bench-features
	@$(MAKE) --no-print-directory bench-peer

bench-engine: build
ifdef BTCPP
	$(CXX) -std=c++17 -O3 -I$(BTCPP)/include -o bin/bench-peer bench/peer/peer.cpp \
		-L$(BTCPP)/lib -Wl,-rpath,$(BTCPP)/lib -lbehaviortree_cpp $(BTCPP_LIBS) -ldl -pthread
endif
	go run ./bench -plot bin/scaling.svg $(if $(BTCPP),-peer bin/bench-peer) $(SECTIONS)

bench-wire: deps bench-rclcpp
	@$(WIRE_BENCH) -bench Wire $(BENCH_FLAGS)

bench-features: deps
	@$(WIRE_BENCH) -bench Features $(BENCH_FLAGS)

bench-peer: deps bench-rclcpp
	@$(WIRE_BENCH) -bench Peer $(BENCH_FLAGS)

bench-rclcpp:
ifdef AMENT_PREFIX_PATH
	@cmake -S test/bench/rclcpp -B $(RCLCPP_BENCH) --log-level=WARNING -Wno-dev -DCMAKE_BUILD_TYPE=Release
	@$(MAKE) --no-print-directory -C $(RCLCPP_BENCH)
endif
