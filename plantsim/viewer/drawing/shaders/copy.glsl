// From one picture to another. OUTLINE draws an edge where two faces meet, GATHER does so too and gives light for a
// mean, and DEVELOP turns that mean into colours.

#ifdef VERTEX
out vec2 place;

void main() {
    place = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;
    gl_Position = vec4(place * 2.0 - 1.0, 0.0, 1.0);
}
#else
uniform sampler2D picture;
uniform vec4 texel;  // a step to the right, and one up
in vec2 place;
out vec4 pixel;

void main() {
    vec4 here = texture(picture, place);
#ifdef DEVELOP
    pixel = vec4(to_color(here.rgb), 1.0);
#else
    vec4 right = texture(picture, place + texel.xy), above = texture(picture, place + texel.zw);
    bool edge = here.a * (abs(right.a - here.a) * right.a + abs(above.a - here.a) * above.a) > 0.0;
    vec3 color = edge ? 0.68 * mix(here.rgb, min(right.rgb, above.rgb), 0.4) : here.rgb;
#ifdef GATHER
    color = to_light(color);
#endif
    pixel = vec4(color, 1.0);
#endif
}
#endif
