#pragma once

#include "text/progress.hpp"
