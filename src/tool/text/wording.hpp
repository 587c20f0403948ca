#pragma once

#include "text/wording.hpp"
