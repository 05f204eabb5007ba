// What all shaders share. Lengths are metres in the world. Light is summed linearly, and stored as sRGB.

uniform vec4 eye;            // a point, or with w = 0 the direction towards an orthographic camera
uniform vec4 key;            // towards the key light; w is the width of a texel of its shadow map
uniform vec4 fill;           // towards the fill light
uniform vec4 screen;         // width and height, the scale of lines, and the grid's lines in a metre
uniform vec4 shade_mapping;  // scale and offset from x and y to floor_shade
uniform sampler2D floor_shade;

const float OPEN_SKY = 0.9;  // the share of the sky that a face is taken to see, where no map tells
const float FLOOR_LIGHT = 0.8;  // so that a level floor has about the colour that it was given

// A gamma of 2.2, closely: pow is slow where OpenGL is software.
vec3 to_light(vec3 color) { return color * color * (0.755 + 0.245 * color); }
vec3 to_color(vec3 light) {
    vec3 root = sqrt(light);
    return root / sqrt(0.755 + 0.245 * root / (0.88 + 0.12 * root));
}

// `seen` holds how much of the key light and of the sky reach the point.
vec3 matte(vec3 normal, vec2 seen) {
    vec3 ambient = mix(vec3(0.27, 0.26, 0.25), vec3(0.62, 0.65, 0.71), 0.5 + 0.5 * normal.z) * seen.y;
    vec3 direct = vec3(0.78, 0.74, 0.66) * max(dot(normal, key.xyz), 0.0) * seen.x;
    return ambient + direct + 0.27 * max(dot(normal, fill.xyz), 0.0) * seen.y;
}

// Metal mirrors a hall with a dark floor, bright windows and a lit roof. Paint does so only at a glancing angle.
vec3 glossy(vec3 albedo, float metal, vec3 point, vec3 normal, vec2 seen) {
    vec3 view = normalize(eye.xyz - point * eye.w);
    float facing = clamp(dot(normal, view), 0.0, 1.0);
    vec3 mirrored = 2.0 * facing * normal - view;
    float windows = max(1.0 - 4.0 * abs(mirrored.z - 0.3), 0.0);
    float hall = (mix(0.32, 0.95, smoothstep(-0.6, 0.5, mirrored.z)) + 0.55 * windows * windows) * seen.y;
    float glint = max(dot(mirrored, key.xyz), 0.0);
    glint *= glint; glint *= glint; glint *= glint; glint *= glint;
    float glancing = (1.0 - facing) * (1.0 - facing);
    vec3 body = albedo * mix(matte(normal, seen), vec3(hall), 0.55 * metal);
    vec3 light = body + mix(vec3(0.10), 0.08 + 0.7 * albedo, metal) * glint * seen.x;
    light += (0.008 + 0.10 * glancing * glancing) * hall;
    vec3 over = max(light - 0.7, 0.0);  // highlights bend towards white instead of clipping
    return light - over + 0.3 * over / (over + 0.3);
}

#ifdef FRAGMENT
// What the grid leaves of the floor's sRGB colour. Its lines fade before they are close enough to beat with the pixels.
float grid(vec2 place) {
    vec2 cells = place * screen.w, pixel = fwidth(cells) * screen.z + 1e-7;
    vec2 lines = max(1.0 - abs(fract(cells + 0.5) - 0.5) / pixel, 0.0) * clamp(1.2 - 9.0 * pixel, 0.0, 1.0);
    return 1.0 - 0.11 * max(lines.x, lines.y);
}

float shade(vec2 place) { return textureLod(floor_shade, place * shade_mapping.xy + shade_mapping.zw, 0.0).r; }

#ifdef FINE
uniform sampler2DShadow key_map, sky_map, far_map;
uniform mat4 key_to_clip, sky_to_clip, far_to_clip;
uniform vec4 sky, far;  // as `key`, for the piece of sky that this drawing samples, and for the one across from it
uniform vec4 sampling;  // a shift in the key light's map, the drawing's number, and the blur of the sky on the floor

float blocked(sampler2DShadow map, mat4 to_clip, vec3 point, vec2 shift) {
    vec3 place = (to_clip * vec4(point, 1.0)).xyz;
    float inside = clamp(14.0 * (1.0 - max(abs(place.x), abs(place.y))), 0.0, 1.0);
    return inside * (1.0 - textureLod(map, vec3(0.5 * place.xy + 0.5 + shift, min(0.5 * place.z + 0.5, 0.9999)), 0.0));
}

vec2 lights_seen(vec3 point, vec3 normal) {
    float from_key = 1.0 - blocked(key_map, key_to_clip, point + normal * key.w * 1.6, sampling.xy);
#ifndef SKY
    return vec2(from_key, OPEN_SKY);
#else
#ifdef FLOOR
    // Single directions would leave blotches on an open floor. Looking aside at random turns them into a fine grain.
    uvec2 bits = uvec2(gl_FragCoord.xy) * uvec2(1597334677u, 3812015801u);
    uint mixed = (bits.x ^ bits.y) + uint(sampling.z) * 2798796415u;
    mixed = (mixed ^ (mixed >> 15)) * 2246822519u;
    mixed = (mixed ^ (mixed >> 13)) * 3266489917u;
    point.xy += (vec2(ivec2(mixed >> 24, (mixed >> 16) & 255u)) / 255.0 - 0.5) * sampling.w * normal.z;
#endif
    vec2 weights = max(vec2(dot(normal, sky.xyz), dot(normal, far.xyz)), 0.0);
    vec2 hidden = vec2(
        blocked(sky_map, sky_to_clip, point + normal * sky.w, vec2(0.0)),
        blocked(far_map, far_to_clip, point + normal * far.w, vec2(0.0))
    );
    return vec2(from_key, 1.0 - 0.86 * dot(weights, hidden) / (weights.x + weights.y + 0.05));
#endif
}

#endif

#ifdef SKY  // whose maps do the work of the floor's shade
float floor_marks(vec2 place) { return grid(place); }
#else
float floor_marks(vec2 place) { return grid(place) * shade(place); }
#endif
#endif
