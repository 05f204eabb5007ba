// The ground and the sky, wherever nothing else is drawn. The ground hides nothing: a part may fall below it.

uniform vec4 view_target;  // and the distance to it
uniform vec4 view_right;   // from the target to the picture's right edge
uniform vec4 view_up;      // and to its top; w is the height of the ground

#ifdef VERTEX
out vec3 through;
out float height;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    gl_Position = vec4(corner, 1.0, 1.0);
    through = view_target.xyz + corner.x * view_right.xyz + corner.y * view_up.xyz;
    height = 0.5 + 0.5 * corner.y;
}
#else
in vec3 through;
in float height;
out vec4 pixel;

void main() {
    vec3 back = eye.xyz - through * eye.w;
    vec3 point = through + back * (view_up.w - through.z) / max(back.z, 1e-6);
    vec2 aside = (point.xy - view_target.xy) / (3.0 + 2.0 * view_target.w);
    float near = step(1e-6, back.z) * step(view_up.w * eye.w, eye.z) / (1.0 + dot(aside, aside));
    float left = floor_marks(point.xy);
#ifdef FINE
    const vec3 UP = vec3(0.0, 0.0, 1.0);
    left *= sqrt(matte(UP, floor_lights(point, UP)).g / matte(UP, vec2(1.0)).g);
#endif
    vec3 haze = mix(vec3(0.860, 0.875, 0.895), vec3(0.915, 0.930, 0.950), height), concrete = vec3(0.775, 0.785, 0.790);
    pixel = vec4(mix(haze, concrete * left, near * (2.0 - near)), 2.0 / 255.0);
}
#endif
