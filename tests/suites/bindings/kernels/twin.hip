// Gives other meanings to names that `forms.hip` uses.
#include "shared.h"

constexpr int OWN = 2;
struct Local {
  double value;
};
static __global__ void own(Local local, int *out) { *out = OWN * local.value; }
