// Surfaces. Each vertex is lit, or with FINE each pixel, and then with SKY by the maps of the sky too. FLOOR adds the
// grid, CLEAR is for what can be seen through, and DEPTH is for shadow maps.
// Alpha takes the number of the face, or 0 for no edges; with CLEAR it is the opacity.

#ifdef VERTEX
uniform vec4 body[10];  // rows to clip space, rows to the world, a tint and its share; glow, opacity and a salt
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 color;
layout(location = 3) in vec4 finish;
#define PASSED out
#else
out vec4 pixel;
#define PASSED in
#endif

#if defined(FINE)
PASSED vec3 at, facing, on_body;
flat PASSED vec4 paint;  // albedo and glow
flat PASSED vec3 face;   // its number, metal and mill scale
#elif !defined(DEPTH)
PASSED vec4 lit;
#ifdef FLOOR
PASSED vec3 at;
#endif
#endif

#ifdef VERTEX
void main() {
    vec4 own = vec4(point, 1.0);
    gl_Position = own * mat4(body[0], body[1], body[2], body[3]);
#ifndef DEPTH
    mat4 to_world = mat4(body[4], body[5], body[6], body[7]);
    vec3 place = (own * to_world).xyz, outward = normalize(normal * mat3(to_world));
    float number = (mod(round(finish.x * 255.0) + body[9].z, 255.0) + 1.0) / 255.0;  // copies of a part differ in it
    number *= step(finish.w, 0.5);
    float glow = max(body[9].x, finish.w);
    vec3 albedo = to_light(mix(color.rgb, body[8].rgb, body[8].a));
#if defined(FINE)
    at = place, facing = outward, on_body = point;
    paint = vec4(albedo, glow), face = vec3(number, finish.yz);
#elif defined(FLOOR)
    at = place;
    lit = vec4(to_color(albedo * matte(outward, vec2(1.0, OPEN_SKY)) * FLOOR_LIGHT), number);
#else
    vec3 light = glossy(albedo, finish.y, place, outward, vec2(1.0, OPEN_SKY));
    lit = vec4(to_color(mix(light, albedo, glow)), number);
#ifdef CLEAR
    lit.a = mix(color.a, 1.0, 0.5 * body[8].a) * body[9].y;
#endif
#endif
#endif
}

#elif defined(DEPTH)
void main() {}

#elif defined(FINE)
// Mill scale lies in streaks along the bar.
float streaks(vec3 place) {
    vec3 turns = place * vec3(5.0, 61.0, 67.0);
    vec3 a = abs(fract(turns.yzx * 0.173 + turns.zxy * 0.091) - 0.5);
    vec3 b = abs(fract(turns * 0.37 + 1.9 * a + 0.7 * a.yzx) - 0.5);
    return dot(a + b, vec3(1.0)) - 1.5;
}

void main() {
    vec3 normal = normalize(facing);
#ifdef FLOOR
    vec3 light = paint.rgb * matte(normal, lights_seen(at, normal)) * FLOOR_LIGHT;
    pixel = vec4(to_color(light) * floor_marks(at.xy), face.x);
#else
    vec3 albedo = paint.rgb * (1.0 + 0.16 * face.z * streaks(on_body));
    pixel = vec4(to_color(mix(glossy(albedo, face.y, at, normal, lights_seen(at, normal)), albedo, paint.a)), face.x);
#endif
}

#elif defined(FLOOR)
void main() { pixel = vec4(lit.rgb * floor_marks(at.xy), lit.a); }

#else
void main() { pixel = lit; }
#endif
