// Smooth lines with round ends, whose widths are given in pixels. Each has four equal vertices.

#ifdef VERTEX
uniform mat4 to_clip;
layout(location = 0) in vec4 start;  // and the width there
layout(location = 1) in vec4 end;
layout(location = 2) in vec4 color;
noperspective out vec2 place;  // in pixels, along the line and across it
flat out vec3 shape;           // its length and both radii
flat out vec4 ink;

void main() {
    vec4 a = to_clip * vec4(start.xyz, 1.0), b = to_clip * vec4(end.xyz, 1.0);
    float a_inside = a.z + 0.999 * a.w, b_inside = b.z + 0.999 * b.w;  // of the near plane
    if (a_inside < 0.0 && b_inside < 0.0) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        return;
    }
    if (a_inside < 0.0) a = mix(a, b, a_inside / (a_inside - b_inside));
    else if (b_inside < 0.0) b = mix(a, b, a_inside / (a_inside - b_inside));
    vec2 span = (b.xy / b.w - a.xy / a.w) * 0.5 * screen.xy;
    shape = vec3(length(span), 0.5 * screen.z * vec2(start.w, end.w));
    vec2 along = shape.x > 1e-3 ? span / shape.x : vec2(1.0, 0.0);
    bool at_end = (gl_VertexID & 1) == 1;
    vec2 out_by = vec2(at_end ? 1.0 : -1.0, (gl_VertexID & 2) - 1) * (max(shape.y, shape.z) + 0.5);
    vec4 corner = at_end ? b : a;
    vec2 shift = (out_by.x * along + out_by.y * vec2(-along.y, along.x)) * 2.0 / screen.xy;
    gl_Position = vec4(corner.xyz / corner.w + vec3(shift, 0.0), 1.0);
    place = out_by + vec2(at_end ? shape.x : 0.0, 0.0);
    ink = color;
}
#else
noperspective in vec2 place;
flat in vec3 shape;
flat in vec4 ink;
out vec4 pixel;

void main() {
    float nearest = clamp(place.x, 0.0, shape.x);
    float radius = mix(shape.y, shape.z, nearest / max(shape.x, 1e-3));
    float cover = clamp(radius + 0.5 - length(vec2(place.x - nearest, place.y)), 0.0, 1.0);
    if (shape.y != shape.z && shape.x > 3.0) cover *= clamp(place.x + 0.5, 0.0, 1.0);  // an arrowhead's flat base
    if (cover < 0.05) discard;
    pixel = vec4(ink.rgb, ink.a * cover);
}
#endif
