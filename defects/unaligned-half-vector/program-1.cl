kernel void k(global ushort* out) { vstore_half8((float8)(out[0]), 0, (global half*)(out + out[0])); }
