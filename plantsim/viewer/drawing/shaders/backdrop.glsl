// The ground and the sky, wherever nothing else is drawn. The ground hides nothing: a part may fall below it.

uniform vec4 view_target;  // and the distance to it
uniform vec4 view_right;   // from the target to the picture's right edge
uniform vec4 view_up;      // and to its top; w is the height of the ground

#ifdef VERTEX
out vec3 ground;  // where the line of sight meets it, from the target: x and y times z, which is negative for the sky
out float height;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
    gl_Position = vec4(corner, 1.0, 1.0);
    vec3 aside = corner.x * view_right.xyz + corner.y * view_up.xyz, through = view_target.xyz + aside;
    vec3 back = eye.xyz - through * eye.w;
    ground = vec3(aside.xy * back.z + back.xy * (view_up.w - through.z), back.z);
    if (eye.z < view_up.w * eye.w + 1e-6) ground = vec3(1.0, 1.0, -1.0);
    height = 0.5 + 0.5 * corner.y;
}
#else
in vec3 ground;
in float height;
out vec4 pixel;

const vec3 UP = vec3(0.0, 0.0, 1.0), CONCRETE = vec3(0.765, 0.775, 0.790);

void main() {
    vec2 aside = ground.xy * (1.0 / max(ground.z, 1e-9));
    vec2 place = view_target.xy + aside;
    float reach = 3.0 + 2.0 * view_target.w;
    float haze = 1.0 - reach * reach / (reach * reach + dot(aside, aside));
    float left = floor_marks(place);
#ifdef FINE
    left *= sqrt(matte(UP, lights_seen(vec3(place, view_up.w), UP)).g / matte(UP, vec2(1.0, OPEN_SKY)).g);
#endif
    vec3 air = mix(vec3(0.855, 0.870, 0.895), vec3(0.895, 0.915, 0.945), height);
    pixel = vec4(haze > 0.999 ? air : mix(CONCRETE * left, air, haze * haze), 2.0 / 255.0);
}
#endif
