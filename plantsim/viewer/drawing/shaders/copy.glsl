// From one picture to another. OUTLINE draws an edge where two faces meet, GATHER does so too and gives light for a
// mean, and DEVELOP turns that mean into colours.

#ifdef VERTEX
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }
#else
uniform sampler2D picture;
uniform vec4 frame;  // the viewport
out vec4 pixel;

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy - frame.xy);
    vec4 here = texelFetch(picture, place, 0);
#ifdef DEVELOP
    pixel = vec4(to_color(here.rgb), 1.0);
#else
    ivec2 next = min(place + 1, ivec2(frame.zw) - 1);
    vec4 right = texelFetch(picture, ivec2(next.x, place.y), 0), above = texelFetch(picture, ivec2(place.x, next.y), 0);
    vec2 others = vec2(right.a, above.a);
    bool edge = here.a > 0.0 && any(greaterThan(abs(others - here.a) * sign(others), vec2(0.002)));
    vec3 color = edge ? 0.68 * mix(here.rgb, min(right.rgb, above.rgb), 0.4) : here.rgb;
#ifdef GATHER
    color = to_light(color);
#endif
    pixel = vec4(color, 1.0);
#endif
}
#endif
