/* The one function of bcryptprimitives.dll that Rust's standard library calls, for versions of Wine without it. */

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T size) {
  return size <= MAXDWORD && RtlGenRandom(buffer, (ULONG)size);
}
