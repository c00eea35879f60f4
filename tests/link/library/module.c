/* A Python module that uses the library as it is imported. */
#include <Python.h>

#include "store.h"

static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_store"};

PyMODINIT_FUNC PyInit__store(void) {
  store_open();
  store_save();
  store_close();
  return PyModule_Create(&module);
}
