// Structs: nested, copied, compared, passed and returned.
struct Light { vec3 color; float power; };
struct Room { Light lamp, sun; int doors; float sides[2]; };
const Light candle = Light(vec3(1, 0.6, 0.2), 0.5);

Light dimmed(Light light, float by) {
  light.power *= by;
  return light;
}

void open(inout Room room) { room.doors++; }

vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  Room room = Room(Light(a, t), candle, row, float[2](t, 3.0));
  if (column == 0) return room.lamp.color * room.sun.power;
  if (column == 1) return vec3(dimmed(room.lamp, 3.0).power, room.lamp.power, room.sides[row % 2]);
  if (column == 2) { Room copy = room; copy.lamp.color.zx = b.xy; return copy.lamp.color + room.lamp.color; }
  if (column == 3) { open(room); open(room); return vec3(room.doors); }
  if (column == 4) return (t > 0.0 ? room.lamp : room.sun).color;
  if (column == 5) return vec3(room.sun == candle, room.lamp != candle, dimmed(candle, float(row)) == candle);
  if (column == 6) { if (row % 3 == 0) room.sun = room.lamp; return room.sun.color; }
  if (column == 7) { room.sides[row % 2] += 1.0; return vec3(room.sides[0], room.sides[1], 0); }
  if (column == 8) { struct Local { int n; } local = Local(row); return vec3(local.n); }
  return vec3(0);
}
