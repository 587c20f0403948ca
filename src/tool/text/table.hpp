#pragma once

#include "text/table.hpp"
#include "text/writers.hpp"
