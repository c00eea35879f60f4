/* Uses each macro once (DFTRACER_C_REGION_CLEANUP through START). Exits with the number of
 * arguments evaluated. */
#include <dftracer/dftracer.h>

int evaluated;

int number(void) { return ++evaluated; }
const char* text(void) { return number() ? "text" : ""; }

void in_c(int only_tagged) {
  DFTRACER_C_FUNCTION_START();
  const EntityID entity = DFTRACER_C_ENTITY(text(), text(), DFT_STORE_OTHER, NULL);
  DFTRACER_C_INIT(text(), text(), NULL);
  DFTRACER_C_INIT_NO_BIND(text(), text(), NULL);
  DFTRACER_C_MARK_USED(text());
  DFTRACER_C_APP_METADATA_INT(text(), number());
  DFTRACER_C_APP_METADATA_STR(text(), text());
  DFTRACER_C_METADATA(note, text(), text());
  DFTRACER_C_ENTITY_TYPE(text(), DFT_ROLE_INPUT, text());
  DFTRACER_C_ENTITY(text(), text(), DFT_STORE_MEMORY, text());
  DFTRACER_C_ENTITY_RELATE(DFT_REL_CONTAINS, entity, entity);
  DFTRACER_C_FUNCTION_RELATE(DFT_REL_USED, entity);
  DFTRACER_C_FUNCTION_USES(text(), text());
  DFTRACER_C_FUNCTION_GENERATES(text(), text());
  DFTRACER_C_REGION_START(part);
  DFTRACER_C_FUNCTION_UPDATE_INT(text(), only_tagged);
  DFTRACER_C_FUNCTION_UPDATE_STR(text(), text());
  DFTRACER_C_FUNCTION_UPDATE_INT_TYPE(text(), number(), number());
  DFTRACER_C_FUNCTION_UPDATE_STR_TYPE(text(), text(), number());
  DFTRACER_C_REGION_UPDATE_INT(part, text(), number());
  DFTRACER_C_REGION_UPDATE_STR(part, text(), text());
  DFTRACER_C_REGION_UPDATE_INT_TYPE(part, text(), number(), number());
  DFTRACER_C_REGION_UPDATE_STR_TYPE(part, text(), text(), number());
  DFTRACER_C_REGION_RELATE(part, DFT_REL_USED, entity);
  DFTRACER_C_REGION_END(part);
  DFTRACER_C_FUNCTION_END();
  DFTRACER_C_FINI();
}

void in_cxx(int only_tagged) {
#ifdef __cplusplus
  DFTRACER_CPP_FUNCTION();
  const EntityID entity = DFTRACER_CPP_ENTITY(text(), text(), DFT_STORE_OTHER, NULL);
  DFTRACER_CPP_INIT(text(), text(), NULL);
  DFTRACER_CPP_INIT_NO_BIND(text(), text(), NULL);
  DFTRACER_CPP_MARK_USED(text());
  DFTRACER_CPP_APP_METADATA_INT(text(), number());
  DFTRACER_CPP_APP_METADATA_STR(text(), text());
  DFTRACER_CPP_METADATA(note, text(), text());
  DFTRACER_CPP_ENTITY_TYPE(text(), DFT_ROLE_INPUT, text());
  DFTRACER_CPP_ENTITY(text(), text(), DFT_STORE_MEMORY, text());
  DFTRACER_CPP_ENTITY_RELATE(DFT_REL_CONTAINS, entity, entity);
  DFTRACER_CPP_FUNCTION_RELATE(DFT_REL_USED, entity);
  DFTRACER_CPP_FUNCTION_USES(text(), text());
  DFTRACER_CPP_FUNCTION_GENERATES(text(), text());
  DFTRACER_CPP_REGION_START(part);
  DFTRACER_CPP_FUNCTION_UPDATE(text(), only_tagged);
  DFTRACER_CPP_FUNCTION_UPDATE_TYPE(text(), text(), MT_VALUE);
  DFTRACER_CPP_REGION(scope);
  DFTRACER_CPP_REGION_UPDATE(scope, text(), text());
  DFTRACER_CPP_REGION_UPDATE_TYPE(scope, text(), number(), MetadataType::MT_IGNORE);
  DFTRACER_CPP_REGION_RELATE(scope, DFT_REL_USED, entity);
  DFTRACER_CPP_REGION_DYN_UPDATE(part, text(), number());
  DFTRACER_CPP_REGION_DYN_UPDATE_TYPE(part, text(), text(), MT_KEY);
  DFTRACER_CPP_REGION_DYN_RELATE(part, DFT_REL_USED, entity);
  DFTRACER_CPP_REGION_END(part);
  DFTRACER_CPP_FINI();
#else
  (void)only_tagged;
#endif
}

int main(void) {
  in_c(1);
  in_cxx(1);
  return evaluated;
}
