MayGo: {ports: {speed: float}, succeed_if: speed <= speed_limit()}
