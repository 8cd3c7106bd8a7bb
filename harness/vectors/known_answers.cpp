#include "harness/vectors/known_answers.h"
