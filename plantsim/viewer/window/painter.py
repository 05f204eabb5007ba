"""Dear ImGui's triangles, drawn with pyglet's OpenGL. The library's own backend would need PyOpenGL."""

from ctypes import byref

from imgui_bundle import ImVec4, imgui
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

_VERTEX = """#version 330 core
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
uniform vec2 size;
out vec2 at;
out vec4 tint;
void main() {
    at = uv;
    tint = color;
    gl_Position = vec4((position / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}"""
_FRAGMENT = """#version 330 core
in vec2 at;
in vec4 tint;
uniform sampler2D atlas;
out vec4 color;
void main() { color = tint * texture(atlas, at); }"""
_INDEX = gl.GL_UNSIGNED_SHORT if imgui.INDEX_SIZE == 2 else gl.GL_UNSIGNED_INT


class Painter:
    """For the ImGui and OpenGL contexts that are current when it is made."""

    def __init__(self) -> None:
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures
        self._program = ShaderProgram(Shader(_VERTEX, "vertex"), Shader(_FRAGMENT, "fragment"))
        self._array, self._buffers = gl.GLuint(), (gl.GLuint * 2)()
        gl.glGenVertexArrays(1, byref(self._array))
        gl.glGenBuffers(2, self._buffers)
        gl.glBindVertexArray(self._array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[0])
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, self._buffers[1])
        attributes = (
            (2, gl.GL_FLOAT, False, imgui.VERTEX_BUFFER_POS_OFFSET),
            (2, gl.GL_FLOAT, False, imgui.VERTEX_BUFFER_UV_OFFSET),
            (4, gl.GL_UNSIGNED_BYTE, True, imgui.VERTEX_BUFFER_COL_OFFSET),
        )
        for location, (count, kind, normalised, offset) in enumerate(attributes):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, count, kind, normalised, imgui.VERTEX_SIZE, offset)
        gl.glBindVertexArray(0)

    def clear(self, tint: ImVec4) -> None:
        gl.glClearColor(tint.x, tint.y, tint.z, 1.0)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)

    def paint(self, data: imgui.ImDrawData, width: int, height: int) -> None:
        """Over what the bound framebuffer holds, which has that size in pixels."""
        gl.glActiveTexture(gl.GL_TEXTURE0)
        for texture in imgui.get_platform_io().textures:
            if texture.status in (imgui.ImTextureStatus.want_create, imgui.ImTextureStatus.want_updates):
                _upload(texture)
            elif texture.status == imgui.ImTextureStatus.want_destroy:
                _destroy(texture)
        gl.glViewport(0, 0, width, height)
        gl.glDisable(gl.GL_DEPTH_TEST)
        gl.glDisable(gl.GL_CULL_FACE)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFuncSeparate(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA, gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        self._program.use()
        self._program["size"] = (data.display_size.x, data.display_size.y)
        gl.glBindVertexArray(self._array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[0])
        for commands in data.cmd_lists:
            _draw(commands, data.framebuffer_scale.x, height)
        gl.glBindVertexArray(0)
        self._program.stop()
        gl.glDisable(gl.GL_SCISSOR_TEST)
        gl.glDisable(gl.GL_BLEND)

    def close(self) -> None:
        for texture in imgui.get_platform_io().textures:
            _destroy(texture)
        gl.glDeleteBuffers(2, self._buffers)
        gl.glDeleteVertexArrays(1, byref(self._array))
        self._program.delete()


def _draw(commands: imgui.ImDrawList, scale: float, height: int) -> None:
    vertices, indices = commands.vtx_buffer, commands.idx_buffer
    gl.glBufferData(gl.GL_ARRAY_BUFFER, vertices.size() * imgui.VERTEX_SIZE, vertices.data_address(), gl.GL_STREAM_DRAW)
    gl.glBufferData(
        gl.GL_ELEMENT_ARRAY_BUFFER, indices.size() * imgui.INDEX_SIZE, indices.data_address(), gl.GL_STREAM_DRAW
    )
    for command in commands.cmd_buffer:
        clip = command.clip_rect
        left, top, right, bottom = (round(edge * scale) for edge in (clip.x, clip.y, clip.z, clip.w))
        if command.elem_count and right > left and bottom > top:
            gl.glScissor(left, height - bottom, right - left, bottom - top)
            gl.glBindTexture(gl.GL_TEXTURE_2D, command.get_tex_id())
            gl.glDrawElements(gl.GL_TRIANGLES, command.elem_count, _INDEX, command.idx_offset * imgui.INDEX_SIZE)


def _upload(texture: imgui.ImTextureData) -> None:
    """All of it, since the font atlas is small and changes only when a new letter is first shown."""
    if not texture.tex_id:
        name = gl.GLuint()
        gl.glGenTextures(1, byref(name))
        texture.set_tex_id(name.value)
    gl.glBindTexture(gl.GL_TEXTURE_2D, texture.tex_id)
    for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
        gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, gl.GL_LINEAR)
    pixels = texture.get_pixels_array()
    size = texture.width, texture.height
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    texture.set_status(imgui.ImTextureStatus.ok)


def _destroy(texture: imgui.ImTextureData) -> None:
    gl.glDeleteTextures(1, byref(gl.GLuint(texture.tex_id)))
    texture.set_tex_id(0)
    texture.set_status(imgui.ImTextureStatus.destroyed)
