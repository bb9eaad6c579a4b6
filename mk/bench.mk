# `make bench` prints the tables of docs/performance.md, and redraws its plot in bin/.
# BTCPP=/opt/ros/jazzy, or any prefix that holds BehaviorTree.CPP 4, adds that library's columns.
.PHONY: bench bench-engine

bench: bench-engine
	@$(MAKE) --no-print-directory bench-wire

bench-engine: build
ifdef BTCPP
	$(CXX) -std=c++17 -O3 -I$(BTCPP)/include -o bin/bench-peer bench/peer/peer.cpp \
		-L$(BTCPP)/lib -Wl,-rpath,$(BTCPP)/lib -lbehaviortree_cpp $(BTCPP_LIBS) -ldl -pthread
endif
	go run ./bench -plot bin/scaling.svg $(if $(BTCPP),-peer bin/bench-peer) $(SECTIONS)
