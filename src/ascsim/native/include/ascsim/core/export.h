#pragma once

// The runtime library hides every symbol that lacks this.
#define ASCSIM_API __attribute__((visibility("default")))
