// Matrices, which are made of columns.
vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  mat2 m2 = mat2(2, t, -0.5, 3);
  mat3 m3 = mat3(a, b, vec3(1, 0, t)) + mat3(6);
  mat4 m4 = mat4(vec4(a, 1), vec4(t, b), b.zxyy, a.yyzx) + mat4(7);
  if (column == 0) return vec3(m2 * a.xy, m2[1][0]);
  if (column == 1) return vec3(a.xy * m2, m2[0].y);
  if (column == 2) return m3 * a;
  if (column == 3) return a * m3;
  if (column == 4) return (m4 * vec4(b, 1)).xyw;
  if (column == 5) return (vec4(b, 1) * m4).yzw;
  if (column == 6) return (m3 * transpose(m3))[1];
  if (column == 7) return (m3 * mat3(m4))[2];
  if (column == 8) return mat3(m2)[row % 3];
  if (column == 9) return mat4(m3)[3].yzw;
  if (column == 10) return (m3 * 2.0 - 1.0 + m3 / 4.0)[0];
  if (column == 11) return (-m3)[row % 3];
  if (column == 12) return matrixCompMult(m3, mat3(m4))[1];
  if (column == 13) return outerProduct(a, b)[2];
  if (column == 14) return vec3(determinant(m2), determinant(m3), determinant(m4));
  if (column == 15) return vec3(inverse(m2) * a.xy, 0);
  if (column == 16) return inverse(m3) * b;
  if (column == 17) return (inverse(m4) * vec4(b, 1)).xzw;
  if (column == 18) { a.xz *= m2; return a; }
  if (column == 19) { m2 *= mat2(0, 1, 2, t); return vec3(m2[0], m2[1].x); }
  if (column == 20) { m3[row % 3] = b; m3[1][row % 2] = 5.0; return m3 * vec3(1, 2, 3); }
  if (column == 21) return vec3(mat2(vec4(a, 1))[1], m2 == mat2(2, t, -0.5, 3));
  return vec3(0);
}
