"""OpenGL's programs, buffers and framebuffers. Each needs its context to be current, also to be closed."""

import ctypes
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglet import gl

from plantsim.viewer.surfaces.surface import Surface

_SAMPLERS = ("picture", "floor_shade", "key_map", "sky_map", "far_map")  # each has the texture unit of its place here


def _made(generate: Callable[..., None]) -> gl.GLuint:
    name = gl.GLuint()
    generate(1, name)
    return name


def integer(what: int) -> int:
    value = gl.GLint()
    gl.glGetIntegerv(what, value)
    return value.value


class Program:
    """From a file in shaders/ that holds both stages. Each gets `common.glsl` and the given definitions first."""

    def __init__(self, name: str, *defined: str) -> None:
        folder = files(__package__) / "shaders"
        source = "".join((folder / f"{each}.glsl").read_text(encoding="utf-8") for each in ("common", name))
        self._id = gl.glCreateProgram()
        log = ctypes.create_string_buffer(4096)
        complaints = b""
        for stage, kind in (("VERTEX", gl.GL_VERTEX_SHADER), ("FRAGMENT", gl.GL_FRAGMENT_SHADER)):
            head = "#version 330 core\n" + "".join(f"#define {each}\n" for each in (stage, *defined))
            text = ctypes.create_string_buffer((head + source).encode())
            shader = gl.glCreateShader(kind)
            gl.glShaderSource(shader, 1, ctypes.cast(text, ctypes.POINTER(gl.GLchar)), None)
            gl.glCompileShader(shader)
            gl.glGetShaderInfoLog(shader, len(log), None, log)
            complaints += log.value
            gl.glAttachShader(self._id, shader)
            gl.glDeleteShader(shader)
        gl.glLinkProgram(self._id)
        linked = gl.GLint()
        gl.glGetProgramiv(self._id, gl.GL_LINK_STATUS, linked)
        if not linked.value:
            gl.glGetProgramInfoLog(self._id, len(log), None, log)
            raise gl.GLException(f"shader {name}: {(complaints + log.value).decode(errors='replace')}")
        self._places: dict[str, int] = {}
        gl.glUseProgram(self._id)
        for unit, sampler in enumerate(_SAMPLERS):
            gl.glUniform1i(self.place(sampler), unit)

    def place(self, uniform: str) -> int:
        if uniform not in self._places:
            self._places[uniform] = gl.glGetUniformLocation(self._id, uniform.encode())
        return self._places[uniform]

    def use(self, **uniforms: ArrayLike) -> "Program":
        """Each uniform is a vec4 or a mat4. One that the program lacks is passed over."""
        gl.glUseProgram(self._id)
        for name, value in uniforms.items():
            if (place := self.place(name)) >= 0:
                numbers = np.ascontiguousarray(value, np.float32)
                data = (gl.GLfloat * numbers.size).from_buffer_copy(numbers.data)
                if numbers.ndim == 2:
                    gl.glUniformMatrix4fv(place, 1, True, data)
                else:
                    gl.glUniform4fv(place, 1, data)
        return self

    def close(self) -> None:
        gl.glDeleteProgram(self._id)


class Vertices:
    """Rows of a structured type, whose fields are a shader's attributes in their order."""

    def __init__(self, layout: np.dtype[Any]) -> None:
        self.array = _made(gl.glGenVertexArrays)
        self._buffers = _made(gl.glGenBuffers), _made(gl.glGenBuffers)
        gl.glBindVertexArray(self.array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[0])
        gl.glBindBuffer(gl.GL_ELEMENT_ARRAY_BUFFER, self._buffers[1])
        for index, (kind, offset, *_) in enumerate((layout.fields or {}).values()):
            gl.glEnableVertexAttribArray(index)
            number = gl.GL_UNSIGNED_BYTE if kind.base == np.uint8 else gl.GL_FLOAT
            gl.glVertexAttribPointer(index, kind.shape[0], number, True, layout.itemsize, offset)

    @classmethod
    def of(cls, surface: Surface) -> "Vertices":
        made = cls(surface.vertices.dtype)
        made.fill(surface.vertices, surface.triangles)
        return made

    def fill(self, rows: NDArray[Any], triangles: NDArray[np.uint32]) -> None:
        gl.glBindVertexArray(self.array)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[0])
        for kind, given in ((gl.GL_ARRAY_BUFFER, rows), (gl.GL_ELEMENT_ARRAY_BUFFER, triangles)):
            data = np.ascontiguousarray(given)
            gl.glBufferData(kind, data.nbytes, data.ctypes.data, gl.GL_STATIC_DRAW)

    def close(self) -> None:
        gl.glDeleteVertexArrays(1, self.array)
        for buffer in self._buffers:
            gl.glDeleteBuffers(1, buffer)


class Texture:
    def __init__(self, size: Sequence[int], storage: int, smooth: bool = False, data: bytes | None = None) -> None:
        """`data` has one byte for each texel, in rows whose length is a multiple of four."""
        self.id = _made(gl.glGenTextures)
        self.bind("picture")
        is_depth = storage == gl.GL_DEPTH_COMPONENT24
        layout = gl.GL_DEPTH_COMPONENT if is_depth else gl.GL_RED if data else gl.GL_RGBA
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, storage, size[0], size[1], 0, layout, gl.GL_UNSIGNED_BYTE, data)
        for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_LINEAR if smooth else gl.GL_NEAREST)
        for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_CLAMP_TO_EDGE)
        if is_depth:
            gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_COMPARE_MODE, gl.GL_COMPARE_REF_TO_TEXTURE)

    def bind(self, sampler: str) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + _SAMPLERS.index(sampler))
        gl.glBindTexture(gl.GL_TEXTURE_2D, self.id)
        gl.glActiveTexture(gl.GL_TEXTURE0)

    def close(self) -> None:
        gl.glDeleteTextures(1, self.id)


class Target:
    """A framebuffer. It is bound when it has been made."""

    def __init__(self, size: tuple[int, int], color: int | None = gl.GL_RGBA8, depth: bool = True) -> None:
        self.size = size
        self._id = _made(gl.glGenFramebuffers)
        self.bind()
        self._textures = [] if color is None else [(gl.GL_COLOR_ATTACHMENT0, Texture(size, color))]
        if depth:
            self._textures.append((gl.GL_DEPTH_ATTACHMENT, Texture(size, gl.GL_DEPTH_COMPONENT24, smooth=True)))
        for attachment, texture in self._textures:
            gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, attachment, gl.GL_TEXTURE_2D, texture.id, 0)
        if color is None:
            gl.glDrawBuffer(gl.GL_NONE)
            gl.glReadBuffer(gl.GL_NONE)
        if gl.glCheckFramebufferStatus(gl.GL_FRAMEBUFFER) != gl.GL_FRAMEBUFFER_COMPLETE:
            raise gl.GLException(f"OpenGL has no room for a picture of {size[0]} x {size[1]}")

    @property
    def texture(self) -> Texture:
        """The colours, or else the depths."""
        return self._textures[0][1]

    def bind(self) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._id)
        gl.glViewport(0, 0, *self.size)

    def close(self) -> None:
        gl.glDeleteFramebuffers(1, self._id)
        for _, texture in self._textures:
            texture.close()
