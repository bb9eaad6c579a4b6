string id
Line[] picks
