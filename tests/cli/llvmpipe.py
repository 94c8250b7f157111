"""Draws a Shadertoy shader with llvmpipe, Mesa's OpenGL on the CPU, through EGL and without a window."""

import ctypes
import os
from ctypes import CFUNCTYPE, byref, c_char_p, c_int, c_void_p
from typing import Any

import numpy as np
from program import Array

EGL_NONE = 0x3038
EGL_OPENGL_API = 0x30A2
EGL_CONTEXT_MAJOR_VERSION = 0x3098
EGL_CONTEXT_MINOR_VERSION = 0x30FB
EGL_PLATFORM_SURFACELESS_MESA = 0x31DD
GL_TRIANGLES = 4
GL_FLOAT = 0x1406
GL_RGB = 0x1907
GL_RENDERER = 0x1F01
GL_RGBA32F = 0x8814
GL_FRAGMENT_SHADER = 0x8B30
GL_VERTEX_SHADER = 0x8B31
GL_LINK_STATUS = 0x8B82
GL_COLOR_ATTACHMENT0 = 0x8CE0
GL_FRAMEBUFFER = 0x8D40
GL_RENDERBUFFER = 0x8D41

# One triangle that covers the picture.
VERTICES = """#version 430
void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }"""

FRAGMENTS = """#version 430
vec3 iResolution = vec3({width}, {height}, 1);
float iTime = 0;
int iFrame = 0;
vec4 iMouse = vec4(0);
{source}
out vec4 result;
void main() {{ mainImage(result, gl_FragCoord.xy); }}"""


class Llvmpipe:
    """A current OpenGL 4.3 context. Making one raises OSError where Mesa is missing."""

    def __init__(self) -> None:
        os.environ.update(
            LIBGL_ALWAYS_SOFTWARE="1", GALLIUM_DRIVER="llvmpipe", MESA_SHADER_CACHE_DISABLE="true"
        )
        self.find = CFUNCTYPE(c_void_p, c_char_p)(("eglGetProcAddress", ctypes.CDLL("libEGL.so.1")))
        display = c_void_p(
            self.call("eglGetPlatformDisplayEXT", EGL_PLATFORM_SURFACELESS_MESA, None, None, result=c_void_p)
        )
        self.call("eglInitialize", display, None, None)
        self.call("eglBindAPI", EGL_OPENGL_API)
        version = (c_int * 5)(EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE)
        context = c_void_p(self.call("eglCreateContext", display, None, None, version, result=c_void_p))
        self.call("eglMakeCurrent", display, None, None, context)
        if not context or b"llvmpipe" not in self.call("glGetString", GL_RENDERER, result=c_char_p):
            raise OSError("EGL gives no llvmpipe context")

        self.call("glBindVertexArray", self.make("glGenVertexArrays"))
        self.call("glBindFramebuffer", GL_FRAMEBUFFER, self.make("glGenFramebuffers"))
        canvas = self.make("glGenRenderbuffers")
        self.call("glBindRenderbuffer", GL_RENDERBUFFER, canvas)
        self.call("glFramebufferRenderbuffer", GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, canvas)

    def call(self, name: str, *args: object, result: Any = c_int) -> Any:
        address = self.find(name.encode())
        if not address:
            raise OSError(f"EGL lacks {name}")
        return CFUNCTYPE(result)(address)(*args)

    def make(self, generator: str) -> int:
        handle = c_int()
        self.call(generator, 1, byref(handle))
        return handle.value

    def draw(self, source: str, width: int, height: int) -> Array:
        """The picture at time 0, as f32 RGB with the top row first."""
        program = self.call("glCreateProgram")
        log = ctypes.create_string_buffer(4096)
        fragments = FRAGMENTS.format(source=source, width=width, height=height)
        for kind, text in ((GL_VERTEX_SHADER, VERTICES), (GL_FRAGMENT_SHADER, fragments)):
            shader = self.call("glCreateShader", kind)
            self.call("glShaderSource", shader, 1, byref(c_char_p(text.encode())), None)
            self.call("glCompileShader", shader)
            self.call("glGetShaderInfoLog", shader, len(log), None, log)
            self.call("glAttachShader", program, shader)
        self.call("glLinkProgram", program)
        linked = c_int()
        self.call("glGetProgramiv", program, GL_LINK_STATUS, byref(linked))
        if not linked:
            raise ValueError(log.value.decode())

        self.call("glUseProgram", program)
        self.call("glRenderbufferStorage", GL_RENDERBUFFER, GL_RGBA32F, width, height)
        self.call("glViewport", 0, 0, width, height)
        self.call("glDrawArrays", GL_TRIANGLES, 0, 3)
        picture = np.full((height, width, 3), np.nan, np.float32)
        self.call("glReadPixels", 0, 0, width, height, GL_RGB, GL_FLOAT, c_void_p(picture.ctypes.data))
        return picture[::-1]
