#pragma once

#include "text/terminal_text.hpp"
