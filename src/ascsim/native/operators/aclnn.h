// The descriptions of arguments that aclnn functions take, and what the generated ones call.
#pragma once

#include <vector>

#include "acl/acl.h"

using aclnnStatus = int32_t;
constexpr aclnnStatus OK = 0;
#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002

struct aclTensor;
struct aclScalar;
struct aclIntArray;
struct aclFloatArray;
struct aclBoolArray;
struct aclTensorList;
struct aclScalarList;
struct aclOpExecutor;
struct aclTensorDesc;
struct aclDataBuffer;

inline aclnnStatus aclnnInit(const char*) { return OK; }
inline aclnnStatus aclnnFinalize() { return OK; }

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData);
aclScalar* aclCreateScalar(void* value, aclDataType dataType);
aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size);
aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size);
aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size);
// A list owns its members.
aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size);
aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size);

aclnnStatus aclDestroyTensor(const aclTensor* tensor);
aclnnStatus aclDestroyScalar(const aclScalar* scalar);
aclnnStatus aclDestroyIntArray(const aclIntArray* array);
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array);
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array);
aclnnStatus aclDestroyTensorList(const aclTensorList* array);
aclnnStatus aclDestroyScalarList(const aclScalarList* array);

// The caller frees what the first two give, with delete[].
aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum);
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue,
                              uint64_t* stridesNum);
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType);

// Otherwise an executor is good for one launch.
aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor);
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor);

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims,
                                   aclFormat format);
void aclDestroyTensorDesc(const aclTensorDesc* desc);
aclDataType aclGetTensorDescType(const aclTensorDesc* desc);
aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc);
size_t aclGetTensorDescSize(const aclTensorDesc* desc);
size_t aclGetTensorDescElementCount(const aclTensorDesc* desc);
size_t aclGetTensorDescNumDims(const aclTensorDesc* desc);
aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize);

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size);
aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer);
void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer);
size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer);

namespace ascsim::operators {

// One argument, as JSON. It is not a std::string, since programs choose their own string ABI.
struct Argument {
    Argument(const aclTensor*);
    Argument(const aclScalar*);
    Argument(const aclIntArray*);
    Argument(const aclFloatArray*);
    Argument(const aclBoolArray*);
    Argument(const aclTensorList*);
    Argument(const aclScalarList*);
    Argument(const char*);
    Argument(int64_t);
    Argument(double);
    Argument(bool);

    std::vector<char> json;
};

aclnnStatus Prepare(const char* type, const std::vector<Argument>& arguments,
                    uint64_t* workspaceSize, aclOpExecutor** executor, Site site);
aclnnStatus Execute(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                    aclrtStream stream, Site site);

}  // namespace ascsim::operators
