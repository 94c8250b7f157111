// All of the core library. Image files are in <pixfuse/io.hpp> and <pixfuse/batch.hpp>, of another library.
#pragma once

#include "pixfuse/argument.hpp"
#include "pixfuse/compose.hpp"
#include "pixfuse/device.hpp"
#include "pixfuse/encoded.hpp"
#include "pixfuse/error.hpp"
#include "pixfuse/format.hpp"
#include "pixfuse/geometry.hpp"
#include "pixfuse/image.hpp"
#include "pixfuse/map.hpp"
#include "pixfuse/models.hpp"
#include "pixfuse/native.hpp"
#include "pixfuse/ops.hpp"
#include "pixfuse/pipeline.hpp"
#include "pixfuse/queue.hpp"
#include "pixfuse/view.hpp"
